"""What other systems take out: changes since a moment, CSV and JSON Resume."""
