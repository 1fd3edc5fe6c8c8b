"""R expressions: parsing, deparsing, evaluating, and expanding into terms."""
