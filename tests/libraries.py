"""Files with tags, payloads and flaws, and small libraries made of them."""

import functools
import io
import os
import struct

import numpy as np
from PIL import Image

from benchmarks.near_misses import saved
from scripts.draw_examples import example
from tests.support import HERE

CLIP = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(range(256)) * 8


@functools.cache
def photo(number=3, theme="harbor", grain=0):
    """One of our drawings, with the noise of a sensor. Leave it as it is."""
    noise = np.random.default_rng([number, grain]).normal(0, 2.5, (320, 480, 3))
    return Image.fromarray((np.asarray(example(theme, number)) + noise).round().clip(0, 255).astype(np.uint8))


def shot(image=None, quality=92, **options):
    return saved(image or photo(), "JPEG", quality=quality, **options)


def exif(first=(), camera=(), gps=()):
    tags = Image.Exif()
    tags.update(dict(first))
    for directory, values in ((0x8769, camera), (0x8825, gps)):
        if values:
            tags.get_ifd(directory).update(values)
    return tags.tobytes()


def taken(time="2020:05:01 10:00:00", **more):
    return exif({271: "Maker"}, {36867: time, **{int(tag[1:]): value for tag, value in more.items()}})


def xmp(properties=""):
    spaces = {
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "dc": "http://purl.org/dc/elements/1.1/",
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
        "exif": "http://ns.adobe.com/exif/1.0/",
    }
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in spaces.items())
    body = f'<rdf:RDF {declared}><rdf:Description rdf:about="">{properties}</rdf:Description></rdf:RDF>'
    return f'<?xpacket begin=""?><x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Kit">{body}</x:xmpmeta>'.encode()


def keywords(*words):
    return f"<dc:subject><rdf:Bag>{''.join(f'<rdf:li>{word}</rdf:li>' for word in words)}</rdf:Bag></dc:subject>"


def with_segment(jpeg, marker, data):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data + jpeg[2:]


def with_xmp(jpeg, properties=""):
    return with_segment(jpeg, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp(properties))


def with_iptc(jpeg, *fields):
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in fields)
    resource = b"8BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block + bytes(len(block) % 2)
    return with_segment(jpeg, 0xED, b"Photoshop 3.0\0" + resource)


def opened(data):
    return Image.open(io.BytesIO(data))


def write(folder, files):
    """Each is older than the next."""
    for age, (name, content) in enumerate(files.items()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        os.utime(folder / name, (age, age))


def groups_of(index, folder, files=(), **options):
    write(folder, dict(files))
    index.update(folder, method=[], executor=HERE)
    return index.duplicates(folder, **options)


def tree(folder):
    """Every file's bytes, and every link's target."""
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }
