"""Characters: bodies that walk, jump and ride, rather than slide and tumble."""
