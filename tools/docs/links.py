"""A Sphinx extension that links names in code spans and in signatures to the reference."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.docs import symbols

# A name here is an argument's, or is a link already.
_UNLINKED = (nodes.reference, nodes.term, nodes.title, addnodes.pending_xref)


def setup(app: Sphinx) -> None:
    """Sphinx calls this."""
    app.connect("doctree-read", _link_spans)
    app.connect("doctree-read", _link_annotations)
    app.connect("viewcode-follow-imported", _home)


def _link_spans(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    for span in list(doctree.findall(nodes.literal)):
        parent, code = span.parent, span.astext()
        before = "".join(node.astext() for node in parent.children[: parent.index(span)])
        if isinstance(parent, _UNLINKED) or symbols.is_foreign(before):
            continue
        name, symbol = symbols.leading_name(code), symbols.named_by(code)
        # The changelog also names what is gone.
        if name.startswith("tfa.") and page != "CHANGELOG" and not _exists(name):
            logging.getLogger(__name__).warning(f"`{name}` does not exist", location=span)
        target = symbol.path if symbol else name if name in symbols.areas() else None
        if target and page != f"reference/{target}":
            link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=target)
            span.replace_self(link)
            link += span


def _exists(path: str) -> bool:
    try:
        symbols.find(path)
    except AttributeError:
        return False
    return True


def _link_annotations(app: Sphinx, doctree: nodes.document) -> None:
    for signature in doctree.findall(addnodes.desc_signature):
        for link in signature.findall(addnodes.pending_xref):
            if symbol := symbols.named_by(link["reftarget"]):
                link.attributes.update(reftype="obj", reftarget=symbol.path)


def _home(app: Sphinx, module: str, name: str) -> str | None:
    """Where the source of a symbol is, since no module is really called `tfa`."""
    owner = symbols.find(f"{module}.{name.partition('.')[0]}")
    return owner.__module__ if symbols.is_ours(owner) else None
