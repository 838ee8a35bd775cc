"""What a user can do. The API and the command line both come here, and meet the same rules."""
