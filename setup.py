"""Puts `model_card.md` into the built package, which setup.cfg cannot do for a file outside `src/`."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithCard(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("model_card.md", str(Path(self.build_lib, "finds_hf", "hub", "model_card.md")))


setup(cmdclass={"build_py": BuildWithCard})
