"""links.py PREFIX: checks every relative link and anchor in the installed pages."""

import re
import sys
from pathlib import Path


def prose(page: Path) -> str:
    """The page without its blocks of code."""
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"(?<=\n\n)(    .*\n)+", "", text)


def anchors(page: Path) -> set[str]:
    """Those that GitHub makes of the headings."""
    found: set[str] = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE):
        anchor = stem = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.add(anchor)
    return found


def is_alive(link: str, page: Path, prefix: Path) -> bool:
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    if not target.exists() or not target.is_relative_to(prefix):
        return False
    return not anchor or target.suffix != ".md" or anchor in anchors(target)


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    links = [
        (page, inline or attribute)
        for page in sorted(prefix.rglob("*.md"))
        for inline, attribute in re.findall(
            r'\]\(([^()\s]+)\)|(?:src|href)="([^"]+)"', prose(page)
        )
        if ":" not in inline + attribute
    ]
    dead = [
        f"{page}: {link}" for page, link in links if not is_alive(link, page, prefix)
    ]
    if dead or len(links) < 100:
        sys.exit("\n".join([f"Of {len(links)} links, these are dead:", *dead]))


main()
