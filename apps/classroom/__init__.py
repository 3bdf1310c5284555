"""The classroom app. `netgames app` serves it, and `Classroom(model)` shows it in a notebook."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
