"""From terms and data to the model frame, the blocks of X and their triangle."""
