"""Applications, their scores and people's decisions on them."""
