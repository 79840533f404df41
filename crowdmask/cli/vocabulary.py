from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import (
    AsJson,
    ProjectName,
    count,
    finish_background_work,
    project_named,
    report,
    start,
)

if TYPE_CHECKING:
    from pipeline.vocabulary.costs import Cost

MOST_LISTED = 20


def add_vocabulary(
    name: ProjectName,
    file: Annotated[Path | None, typer.Argument(help="LVIS or COCO JSON, CSV, or one name a line.")] = None,
    synset: Annotated[list[str] | None, typer.Option(help="A WordNet noun, such as dog.n.01.")] = None,
    branch: Annotated[bool, typer.Option("--branch", help="Add all the kinds of each synset too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add categories to a project. Those that it has already are passed over."""
    if not (file or synset) or (branch and not synset):
        raise InputError("Give a file, or --synset with or without --branch.")
    start()
    from annotation.vocabulary import read_vocabulary
    from annotation.wordnet import wordnet
    from pipeline.vocabulary import categories

    project = project_named(name)
    terms = list(read_vocabulary(file.read_bytes(), file.name)) if file else []
    terms += wordnet().terms(synset, branches=branch) if synset else []
    result = categories.add_terms(project, terms)
    finish_background_work(project)
    text = f"Added {count(result.added, 'category', 'categories')}; {result.already_there:,} already there."
    if (cost := categories.pass_cost(project)).images:
        text += f"\nYou can order a pass over earlier images on the Vocabulary page: {_priced(cost)}."
    report(result, text, as_json)


def merge_category(
    name: ProjectName,
    source: Annotated[str, typer.Argument(help="The category that goes. Its name becomes a synonym.")],
    into: Annotated[str, typer.Option(help="The category that stays.")],
    as_json: AsJson = False,
) -> None:
    """Make one category part of another, with its masks and open tasks. This cannot be undone."""
    start()
    from annotation.vocabulary import category_named
    from pipeline.vocabulary import categories

    project = project_named(name)
    part, whole = (category_named(project.vocabulary, each) for each in (source, into))
    categories.merge(project, part, whole)
    finish_background_work(project)
    report({"merged": part.name, "into": whole.name}, f"Merged “{part.name}” into “{whole.name}”.", as_json)


def retire_category(
    name: ProjectName,
    category: Annotated[str, typer.Argument(help="The category's name.")],
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back, with all its work.")] = False,
    as_json: AsJson = False,
) -> None:
    """Stop asking about a category, and leave it out of exports. Its work is kept."""
    start()
    from annotation.vocabulary import category_named
    from pipeline.vocabulary import retiring

    project = project_named(name)
    found = category_named(project.categories.filter(merged_into=None), category)
    if undo:
        retiring.restore(project, found)
    else:
        retiring.retire(project, project.categories.filter(pk=found.pk))
    finish_background_work(project)
    text = f"“{found.name}” is {'in use' if undo else 'retired, and its work is kept'}."
    report({"category": found.name, "retired": not undo}, text, as_json)


def wordnet(
    word: Annotated[str, typer.Argument(help="A noun, or a synset such as dog.n.01.")],
    as_json: AsJson = False,
) -> None:
    """Search the nouns of WordNet 3.0, and count each one's branch."""
    start()
    from annotation.wordnet import LARGEST_BRANCH, wordnet

    found = wordnet().look_up(word)
    lines = []
    for each in found:
        size = f"over {LARGEST_BRANCH:,}" if each["branch"] > LARGEST_BRANCH else f"{each['branch']:,}"
        words = ", ".join([each["name"], *each["synonyms"]])
        lines.append(f"{each['synset']}  {words}  (branch: {size})\n    {each['definition']}")
    report({"synsets": found}, "\n".join(lines) or f"WordNet has no noun like “{word}”.", as_json)


def survey(
    name: ProjectName,
    keep: Annotated[
        int | None, typer.Option(min=1, max=10**6, help="Retire what was found in fewer images than this.")
    ] = None,
    images: Annotated[int | None, typer.Option(help="Have this many random images spotted only.")] = None,
    finish: Annotated[bool, typer.Option("--finish", help="Go on to full annotation.")] = False,
    as_json: AsJson = False,
) -> None:
    """Build a vocabulary by spotting on a sample. With no option, show what has been found."""
    start()
    from pipeline.vocabulary import survey

    project, lines = project_named(name), []
    if keep:
        lines.append(f"Retired {count(survey.keep_found(project, keep), 'category', 'categories')}.")
    if images is not None:
        lines.append(f"Added to the sample: {_priced(survey.begin(project, images))}.")
    if finish:
        survey.finish(project)
    result = survey.results(project)
    lines.append(
        f"{'A survey is running' if result.running else 'No survey is running'}. Images searched: "
        f"{result.searched:,} of {result.images:,}. Categories found: {len(result.found):,}."
    )
    lines += [f"{times:>7,}  {each}" for each, times in list(result.found.items())[:MOST_LISTED]]
    report(result, "\n".join(lines), as_json)


def _priced(cost: "Cost") -> str:
    from pipeline.pay.money import in_words

    work = f"{count(cost.images, 'image')}, {count(cost.answers, 'answer')}, about {cost.hours:,g} hours"
    return f"{work} and {in_words(cost.money, cost.currency)}" if cost.money else work
