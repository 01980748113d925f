"""Free flight, and the sub-stepped solver for what rests or is joined."""
