//! What `./dev` makes of the tools that it finds.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

fn pretend(folder: &Path, name: &str, version: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(name), format!("#!/bin/sh\necho '{name} {version}'\n")).unwrap();
    fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_older_binaryen_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let own = folder.path().join("bin");
    pretend(&folder.path().join("podium/binaryen-121/node_modules/.bin"), "wasm-opt", "version 121");
    ["node", "trunk"].iter().for_each(|name| pretend(&own, name, "99.0.0"));
    for (found, used) in [(99, 121), (109, 121), (120, 121), (121, 121), (130, 130)] {
        pretend(&own, "wasm-opt", &format!("version {found} (version_{found})"));
        let script = "set -euo pipefail; . ../scripts/tools.sh; has_rust() { true; }; cargo_tool() { true; }
            need_toolchain; wasm-opt --version";
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).env("XDG_CACHE_HOME", folder.path());
        let output = shell.env("PATH", format!("{}:/usr/bin:/bin", own.display())).output().unwrap();
        assert!(output.stdout.starts_with(format!("wasm-opt version {used}").as_bytes()), "{found}: {output:?}");
    }
}
