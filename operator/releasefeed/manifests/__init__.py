"""Kubernetes objects in YAML files and folders, read as kubectl reads them."""
