"""The versions of providers that a pull request changes, and the plan for them."""
