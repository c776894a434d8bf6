"""Makes CMake projects of random shape. Each target has one constant table, and calls all that it links."""

import random
from dataclasses import dataclass, field

from harness import table

FOLDERS = ("", "a", "a/b", "c")
FILE_NAMES = {"STATIC": "lib{}.a", "SHARED": "lib{}.so", "EXECUTABLE": "{}", "OBJECT": "{}.cu.o"}

AWKWARD_FLAGS = (r'"-DCOLOUR=\"#fff\""', '"-DSUM=(1 + 2)"', "-w", '"-I/no such/folder"')

# These pass on what the library itself links.
WAYS = (
    "target_link_libraries({user} PRIVATE {library})",
    "target_link_libraries({user} PRIVATE ns::{library})",
    "target_link_libraries({user} PRIVATE $<$<NOT:$<CONFIG:Debug>>:{library}>)",
)
# An object library's objects reach only its direct user.
INDIRECT_WAYS = (
    "add_library({user}_{library} INTERFACE)\n"
    "target_link_libraries({user}_{library} INTERFACE {library})\n"
    "target_link_libraries({user} PRIVATE {user}_{library})",
    "add_library({user}::{library} INTERFACE IMPORTED)\n"
    "set_property(TARGET {user}::{library} PROPERTY INTERFACE_LINK_LIBRARIES {library})\n"
    "target_link_libraries({user} PRIVATE {user}::{library})",
)
BY_HAND = "\nadd_dependencies({user} {library})\nset_property(TARGET {user} APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:{library}>)"
WAYS_BY_FILE = (
    "target_link_libraries({user} PRIVATE $<TARGET_LINKER_FILE:{library}>)" + BY_HAND,
    "target_link_libraries({user} PRIVATE -Wl,$<TARGET_LINKER_FILE:{library}>)" + BY_HAND,
    "target_link_libraries({user} PRIVATE -L$<TARGET_FILE_DIR:{library}> -Wl,-l{library})"
    + BY_HAND,
    "target_link_libraries({user} PRIVATE $<LINK_LIBRARY:PLAIN,{library}>)",
)


@dataclass
class Target:
    name: str
    kind: str
    folder: str
    budgeted: bool
    lines: list[str] = field(default_factory=list)
    uses: list["Target"] = field(default_factory=list)

    def file_name(self):
        return FILE_NAMES[self.kind].format(self.name)


class RandomProject:
    def __init__(self, rng: random.Random):
        self.rng = rng
        self.rdc = rng.random() < 0.4
        kinds = [rng.choice(["STATIC", "SHARED", "OBJECT"]) for _ in range(rng.randint(2, 4))]
        kinds += ["EXECUTABLE"] * rng.randint(1, 2)
        self.targets = []
        for number, kind in enumerate(kinds):
            self.targets.append(self._new_target(f"t{number}", kind))
        rng.choice(self.targets).budgeted = True

    def _new_target(self, name, kind):
        rng = self.rng
        target = Target(name, kind, rng.choice(FOLDERS), rng.random() < 0.5)
        device = f"${{CMAKE_SOURCE_DIR}}/{name}.cu"
        if rng.random() < 0.25:
            made = f"${{CMAKE_CURRENT_BINARY_DIR}}/made/{name}.cu"
            target.lines.append(
                f"add_custom_command(OUTPUT {made} DEPENDS {device} COMMAND ${{CMAKE_COMMAND}} -E copy {device} {made})"
            )
            device = made
        sources = f"{device} ${{CMAKE_SOURCE_DIR}}/{name}_host.cpp"
        if kind == "EXECUTABLE":
            target.lines.append(f"add_executable({name} {sources})")
        else:
            target.lines += [
                f"add_library({name} {kind} {sources})",
                f"add_library(ns::{name} ALIAS {name})",
            ]
        if rng.random() < 0.2:
            target.lines.append(
                f"target_compile_options({name} PRIVATE {rng.choice(AWKWARD_FLAGS)})"
            )
        if kind == "SHARED" and rng.random() < 0.5:
            target.lines.append(f"set_target_properties({name} PROPERTIES VERSION 1.2 SOVERSION 1)")
        if rng.random() < 0.4:
            when = rng.choice(["ON", "ON", "$<CONFIG:Release>", "$<CONFIG:Debug>"])
            target.lines.append(f"set_property(TARGET {name} PROPERTY EXCLUDE_FROM_ALL {when})")
        for library in self.targets:
            if library.kind == "EXECUTABLE":
                continue
            if rng.random() < 0.5 and self._may_link(target, library):
                target.uses.append(library)
                way = rng.choice(self._ways(target, library))
                # CMake refuses a link that takes one library both with a feature and without.
                if "PLAIN" in way and self._is_passed_on(library):
                    way = WAYS[0]
                if library.kind == "OBJECT":
                    way = way.replace("$<NOT:$<CONFIG:Debug>>", "$<BOOL:ON>")
                target.lines.append(way.format(user=name, library=library.name))
            # Ninja Multi-Config cannot build a link to an object library that only one configuration has.
            elif rng.random() < 0.3 and library.kind != "OBJECT":
                target.lines.append(
                    f"target_link_libraries({name} PRIVATE $<$<CONFIG:Debug>:{library.name}>)"
                )
        return target

    def _may_link(self, user, library):
        """The same objects may not reach one link by two ways."""
        is_taken = any(library in other.uses for other in self.targets)
        return library.kind != "OBJECT" or (user.kind != "OBJECT" and not is_taken)

    def _is_passed_on(self, library):
        passing_on = [other for other in self.targets if other.kind in ("STATIC", "OBJECT")]
        return any(
            library.name in line
            for other in passing_on
            if other is not library
            for line in other.lines
        )

    def _ways(self, user, library):
        if library.kind == "OBJECT":
            by_objects = ("target_sources({user} PRIVATE $<TARGET_OBJECTS:{library}>)",)
            return WAYS + (() if library.uses else by_objects)
        stands_alone = library.kind == "SHARED" or not (library.uses or self.rdc)
        links = user.kind in ("SHARED", "EXECUTABLE")
        return WAYS + INDIRECT_WAYS + (WAYS_BY_FILE if stands_alone and links else ())

    def _lists_of(self, folder):
        lines = []
        for target in self.targets:
            if target.folder == folder:
                lines += target.lines
                lines += [f"budget({target.name})"] * target.budgeted
        below = [other for other in FOLDERS[1:] if other.rpartition("/")[0] == folder]
        return (
            "\n".join(lines + [f"add_subdirectory({other.rpartition('/')[2]})" for other in below])
            + "\n"
        )

    def top_lists(self):
        """With no LIMIT, the project does not use CudaBudget at all."""
        return """
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
add_link_options($<HOST_LINK:-Wl$<COMMA>--allow-shlib-undefined>)
set(CMAKE_LINK_LIBRARY_USING_PLAIN <LINK_ITEM>)
set(CMAKE_LINK_LIBRARY_USING_PLAIN_SUPPORTED TRUE)
macro(budget target)
  if(LIMIT)
    find_package(CudaBudget REQUIRED)
    cuda_budget(${target} CMEM $<IF:$<CONFIG:RelWithDebInfo>,2048,${LIMIT}>)
  endif()
endmacro()
""" + self._lists_of("")

    def files(self):
        files = {f"{folder}/CMakeLists.txt": self._lists_of(folder) for folder in FOLDERS[1:]}
        for target in self.targets:
            name = target.name
            declared = "".join(f"void call_{library.name}();\n" for library in target.uses)
            calls = "".join(f" call_{library.name}();" for library in target.uses)
            entry = "int main()" if target.kind == "EXECUTABLE" else f"void call_{name}()"
            files[f"{name}_host.cpp"] = (
                f"{declared}void run_{name}(char*);\n{entry} {{ run_{name}(nullptr);{calls} }}\n"
            )
            files[f"{name}.cu"] = table(name, 16)
        return files
