"""Events pushed to other systems, signed as Standard Webhooks specifies."""
