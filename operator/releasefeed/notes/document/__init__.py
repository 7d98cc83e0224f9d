"""From the text of a document to its releases and their entries."""
