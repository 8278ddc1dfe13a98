"""Panels such as Prolific: an open link, a set number of tasks, and then the completion URL."""
