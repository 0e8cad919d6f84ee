"""Working out what a piece of regression code is, and judging it in its own convention."""
