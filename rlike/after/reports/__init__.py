"""Results as plain frames and as tables for documents."""
