"""The pages. Views read through the services; every change goes through the API, from the page."""
