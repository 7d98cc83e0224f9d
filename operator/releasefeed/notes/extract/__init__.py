"""The facts that an entry or a release states."""
