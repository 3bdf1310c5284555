"""Pictures, worked out to the pixel, so that the browser only has to paint them."""
