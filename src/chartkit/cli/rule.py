"""`chartkit rule`."""

import click


@click.command()
@click.argument("selectors", nargs=-1, metavar="[CODE]...")
@click.option("--all", "whole_page", is_flag=True, help="Explain every rule, as a Markdown page.")
def command(selectors: tuple[str, ...], whole_page: bool) -> None:
    """Explain a rule of `validate`, or list them all.

    CODE is a code (P101), the start of one (P) or a name (short-gap).
    """
    from chartkit.lint import manual
    from chartkit.lint.rules import RULES, codes

    if whole_page:
        click.echo(manual.page())
    elif chosen := codes(selectors):
        click.echo("\n\n".join(manual.explanation(RULES[c]) for c in RULES if c in chosen))
    else:
        click.echo(manual.listing())
