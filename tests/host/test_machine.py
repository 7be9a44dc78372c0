import itertools
import os

from guard.host.links import Links, resolve_links


def test_links_are_followed_just_as_the_system_does(tmp_path):
    (tmp_path / "folder").mkdir()
    for place in (tmp_path, tmp_path / "folder"):
        (place / "file").touch()
        (place / "link").symlink_to(tmp_path / "folder")
        (place / "dangling").symlink_to(tmp_path / "missing" / "too")
    names = ["folder", "file", "link", "dangling", "missing", "..", ".", "", "a b"]
    one_action = Links()
    for parts in itertools.product(names, repeat=3):
        path = "/".join([str(tmp_path), *parts])
        assert resolve_links(path) == one_action.resolve(path) == os.path.realpath(path)
