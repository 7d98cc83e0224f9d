"""The one guarded HTTP client: addresses, deadlines, credentials, quota and the cache."""
