/** Python that defines `_hand_over`, which loads the next `sitecustomize` on the path, and `_redirect`. */
export const SITE_HELPERS = `
import os, sys

def _hand_over():
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = own
    return here

# A package that is installed for editing names the original, in a path or in an import hook.
def _redirect(origin, copy):
    from importlib.util import spec_from_file_location
    def moved(path):
        is_in = lambda folder: (path + "/").startswith(folder + "/")
        return copy + path[len(origin):] if is_in(origin) and not is_in(copy) and "/lib/python" not in path else path
    class Finder:
        @classmethod
        def find_spec(cls, name, path=None, target=None):
            for finder in sys.meta_path[sys.meta_path.index(cls) + 1:]:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is None:
                    continue
                if spec.has_location and moved(spec.origin) != spec.origin:
                    if os.path.exists(moved(spec.origin)):
                        return spec_from_file_location(name, moved(spec.origin))
                    if spec.origin.endswith(".py"):
                        raise ModuleNotFoundError("No module named %r" % name, name=name)
                if not spec.has_location and spec.submodule_search_locations:
                    places = list(spec.submodule_search_locations)
                    if any(moved(place) != place for place in places):
                        spec.submodule_search_locations = [moved(place) for place in places]
                return spec
    sys.path[:] = [moved(path) for path in sys.path]
    sys.meta_path.insert(0, Finder)
`;

/** Shell that succeeds if `$check`, or a script in the folder, sets PYTHONPATH only when it is empty. */
export const DEFAULTS_PYTHONPATH = `echo "$check" | grep -qsE 'PYTHONPATH *[?]=|[{]PYTHONPATH:?[-=][^}]' - Makefile ./*.sh ./*/*.sh`;
