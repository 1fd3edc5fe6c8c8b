"""Speed, memory and accuracy, beside R and the Python peers. See docs/performance.md."""
