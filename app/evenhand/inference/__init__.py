"""The models that run at screening time, and the store that prepares them."""
