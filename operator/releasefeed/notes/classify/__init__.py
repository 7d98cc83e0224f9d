"""Whether an entry is a breaking change, a deprecation or a migration."""
