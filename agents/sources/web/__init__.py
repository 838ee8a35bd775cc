"""The web, and the HTTP that every outside service shares."""
