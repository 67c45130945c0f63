#!/bin/sh
# Name the system packages that `make pdf` needs and does not find.
missing=
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

need latexmk command -v latexmk
need texlive-xetex command -v xelatex
need texlive-latex-extra kpsewhich framed.sty
need texlive-fonts-recommended kpsewhich pzdr.tfm
need fonts-freefont-otf kpsewhich FreeSerif.otf
need fonts-dejavu-core kpsewhich DejaVuSansMono.ttf
need fonts-dejavu-extra kpsewhich DejaVuSansMono-Oblique.ttf

if [ -n "$missing" ]; then
    echo "The PDF needs XeLaTeX and some fonts. On Debian or Ubuntu, install what is missing with" >&2
    echo "    sudo apt-get install --no-install-recommends$missing" >&2
    echo "Elsewhere, a full TeX Live or MacTeX has all of it." >&2
    exit 1
fi
