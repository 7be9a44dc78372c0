"""Cmdlets and cmd's commands. What a script block runs is a step of its own."""

import re

from guard.engine.programs.reach.words import hides_options
from guard.engine.reading.call import Call
from guard.engine.reading.catalog import PURE_READERS, gauge
from guard.engine.reading.options import Parameters
from guard.engine.terms.effects import NAMED, OPEN, READS, Reach
from guard.engine.terms.words import Block, names

PURE_READERS.update(
    names(
        """get-content get-childitem get-item get-itemproperty get-location get-date get-process
        get-service get-command get-member get-filehash get-acl get-unique get-alias get-variable
        get-psdrive get-nettcpconnection select-string test-path resolve-path convert-path join-path
        split-path set-location push-location pop-location select-object sort-object where-object
        group-object measure-object compare-object format-table format-list format-wide format-hex
        out-string out-null out-host write-output write-host write-warning write-verbose convertto-json
        convertfrom-json convertto-csv convertfrom-csv import-csv start-sleep dir findstr where tasklist
        ver [io.file]::readalltext [io.file]::readalllines [io.file]::readallbytes [io.file]::readlines
        [io.file]::exists [io.directory]::exists [io.path]::combine [io.path]::getfullpath
        [io.path]::getfilename [io.path]::getextension [math]::round [math]::min [math]::max [math]::floor
        [math]::ceiling [string]::isnullorempty [string]::isnullorwhitespace [string]::join
        [regex]::escape [text.utf8encoding]::new"""
    )
)

# These make a link, reach another machine or stream, or change which items are meant.
_STRAYS = re.compile(r"-(?:fi(?!lep)|inc|ex|st|to|fr|ta)|symboliclink|junction|hardlink", re.IGNORECASE)


@gauge("measure group compare ft fl fw gm gps")
def short_name(call: Call) -> Reach:
    return READS if call.dialect == "powershell" and call.typed.lower() == call.name else OPEN


@gauge("foreach-object")
def for_each(call: Call) -> Reach:
    """A bare word names a member, and `% Delete` calls it."""
    words = [arg.lower() for arg in call.args if not isinstance(arg, Block)]
    harmless = names("-begin -process -end name fullname basename extension length line path linenumber")
    return READS if harmless.issuperset(words) else OPEN


@gauge(
    """remove-item move-item copy-item new-item set-content add-content clear-content out-file tee-object
    export-csv"""
)
def item_cmdlet(call: Call) -> Reach:
    strays = any(map(_STRAYS.match, call.args))
    unknown_path = hides_options(call) and not Parameters(call.args, "value", positional="path value").has(
        "value"
    )
    return OPEN if strays or unknown_path or call.dialect != "powershell" else NAMED


@gauge("del erase rd")
def delete(call: Call) -> Reach:
    return NAMED if call.dialect == "cmd" and not hides_options(call) else OPEN


@gauge("[io.file]::writealltext [io.file]::writealllines [io.file]::appendalltext")
def write_file(call: Call) -> Reach:
    # .NET counts a relative path from the process's folder, which `Set-Location` does not change.
    return NAMED if call.folder == call.scope.start else OPEN
