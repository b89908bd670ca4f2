"""The `tree` commands."""

from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli.options import STANDARD_INPUT, Force, OptionalLanguage, check_overwrite
from newsmill.messages import format_truncated_list, sanitise_terminal_text

app = typer.Typer()
tree_app = typer.Typer(help="Show, edit or replace the topic tree.", no_args_is_help=True)
app.add_typer(tree_app, name="tree")


@tree_app.command("show")
def show_tree(
    topic: Annotated[
        str | None, typer.Argument(help="A key, name or keyword: shows its subtree with keywords.")
    ] = None,
    language: OptionalLanguage = None,
    depth: Annotated[int | None, typer.Option(min=1, help="The number of levels to show.")] = None,
) -> None:
    """Print the topics with their names and numbers of articles."""
    from newsmill.jobs.topics.active_tree import load_active_tree
    from newsmill.jobs.topics.counts import get_topic_counts
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        tree = load_active_tree(db)
        root = tree.resolve_key(topic, language) if topic else None
        counts = get_topic_counts(db, language).topics
    visible_keys, ancestors = (tree.get_subtree(root), tree.get_ancestors(root)) if root else (set(tree.topics), ())
    languages = [language] if language in tree.languages else tree.languages
    if ancestors:
        print("Under", " > ".join(reversed(ancestors)))
    for key, node in tree.topics.items():
        level = len(tree.get_ancestors(key)) - len(ancestors)
        if key in visible_keys and (depth is None or level < depth):
            names = " / ".join(dict.fromkeys(map(node.get_name, languages)))
            print(
                f"{'  ' * level}{key}: {names}"
                + (f" ({counts[key].article_count:,})" if counts[key].article_count else "")
            )
            for code in languages if root else ():
                if keywords := node.keywords.get(code):
                    print(f"{'  ' * level}    [{code}] {', '.join(keywords)}")


@tree_app.command("export")
def export_tree(
    file: Annotated[Path, typer.Argument(help="A .csv or .tsv file; - or none for standard output.")] = STANDARD_INPUT,
    shipped: Annotated[bool, typer.Option("--shipped", help="The package's tree, and not the corpus's.")] = False,
    force: Force = False,
) -> None:
    """Write the tree as a table to edit."""
    from newsmill.formats.tables import write_table
    from newsmill.topics.taxonomy.tree import load_shipped_tree
    from newsmill.topics.taxonomy.tree_file import format_tree_rows

    check_overwrite(file, force)
    if shipped:
        tree = load_shipped_tree()
    else:
        from newsmill.jobs.topics.active_tree import load_active_tree
        from newsmill.local.services import open_corpus

        with open_corpus() as db:
            tree = load_active_tree(db)
    write_table(file, format_tree_rows(tree))


@tree_app.command("import")
def import_tree(
    file: Annotated[Path, typer.Argument(help="A table such as `tree export` writes; - for standard input.")],
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
) -> None:
    """Replace the corpus's tree with a table of topics."""
    from newsmill.topics.taxonomy.tree_file import read_tree

    tree = read_tree(file)
    size_description = f"{len(tree.topics):,} topics in {len(tree.get_children()):,} top categories"
    if check:
        print(f"The tree is valid: {size_description}.")
        return
    from newsmill.jobs.topics.counts import recount_topics
    from newsmill.jobs.topics.tree_editing import replace_tree
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        change = replace_tree(db, tree)
        if change:
            db.commit()  # Releases the page locks before the slow count.
            recount_topics(db)
    if change is None:
        print("The corpus already uses this tree.")
        return
    print(f"The corpus now uses this tree: {size_description}.")
    for verb, keys in (("Added", change.added_keys), ("Moved", change.moved_keys), ("Removed", change.removed_keys)):
        if keys:
            print(f"{verb}: {format_truncated_list(keys)}.")
    if change.stale_count:
        print(f"Publishers' keywords follow it already. The next run classifies {change.stale_count:,} articles anew.")


@tree_app.command("suggest")
def print_suggestions(
    language: OptionalLanguage = None, limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 50
) -> None:
    """List frequent unmapped keywords with their nearest topics."""
    from newsmill.jobs.topics.tree_editing import suggest_keywords
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        suggestions = suggest_keywords(db, language, limit)
    print(f"articles  lang  {'nearest topic':<24}  keyword" if suggestions else "No repeated keyword lacks a topic.")
    for suggestion in suggestions:
        print(
            f"{suggestion.article_count:>8,}  {suggestion.language:<4}  {suggestion.nearest_topic or '-':<24}  "
            f"{sanitise_terminal_text(suggestion.keyword)}"
        )
