"""The Writer writes one section from the claims that it is allowed to cite."""
