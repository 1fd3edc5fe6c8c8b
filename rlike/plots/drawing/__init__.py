"""What all plots share: the canvas, the marks, the axes and their arguments."""
