"""A Textual form with a clock, which orders what its argument names."""

import sys

from textual.app import App, ComposeResult
from textual.widgets import Button, Header, Input, Label


class Form(App[None]):
    """A name, a button and the result."""

    def compose(self) -> ComposeResult:
        """Lays it out."""
        yield Header(show_clock=True)
        yield Input(placeholder="Your name")
        yield Button("Order")
        yield Label()

    def on_button_pressed(self) -> None:
        """Shows the order."""
        name = self.query_one(Input).value
        self.query_one(Label).update(f"Ordered one {sys.argv[1]} for {name}")


if __name__ == "__main__":
    Form().run()
