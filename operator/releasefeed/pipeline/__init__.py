"""From a feed to its releases, and on to the inputs of a plan. The operator and the commands share it."""
