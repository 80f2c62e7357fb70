"""`newsspot demo`: make a few channels, then run the product's own commands on them."""
