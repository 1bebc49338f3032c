"""The routes under /api, a module for each screen."""
