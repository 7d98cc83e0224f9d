"""How `order` finds the joint order: its members, the search, and why a search failed."""
