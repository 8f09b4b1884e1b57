"""What a coordinator serves when it is given --http."""
