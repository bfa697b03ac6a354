"""What a project's own files say about its tests, documents and releases. Nothing of it is run."""
