"""What users hold. Every argument is checked here, before a kernel sees it."""
