"""JPEG XL through pillow-jxl-plugin, which cannot load a picture with Pillow 13 by itself."""

from PIL import ImageFile
from pillow_jxl.JpegXLImagePlugin import JXLImageFile


class JxlFile(JXLImageFile):
    def load_prepare(self) -> None:
        self.tile = [ImageFile._Tile(*tile) for tile in self.tile]  # the plugin gives plain tuples
        super().load_prepare()
