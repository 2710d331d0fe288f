"""Arrays in, numbers out: measures, mitigations and counterfactuals."""
