"""Domain models: training, versions, activation, and the corrections that they learn from."""
