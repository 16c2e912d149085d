//! The locale of a session whose client has none, as an application in the Dock has none.

/// The name and value of the variable that gives programs UTF-8.
#[cfg(not(target_os = "macos"))]
pub fn default_variable() -> (&'static str, String) {
    ("LC_CTYPE", "C.UTF-8".into())
}

/// The name and value of the variable that gives programs UTF-8. macOS would also take
/// `LC_CTYPE=UTF-8`, but `ssh` passes that on to systems which do not know it.
#[cfg(target_os = "macos")]
pub fn default_variable() -> (&'static str, String) {
    static LOCALE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let is_installed =
            |name: &str| std::path::Path::new("/usr/share/locale").join(name).is_dir();
        of_language_tag(&sys_locale::get_locale().unwrap_or_default(), is_installed)
    });
    ("LANG", LOCALE.clone())
}

/// The locale for a tag such as `zh-Hans-CN`. A person may pair any language with any region, and
/// few of those pairs have one.
#[cfg(any(target_os = "macos", test))]
fn of_language_tag(tag: &str, is_installed: impl Fn(&str) -> bool) -> String {
    let mut parts = tag.split('-');
    let language = parts.next().unwrap_or_default();
    let region = parts.find(|part| part.len() == 2).unwrap_or(language).to_uppercase();
    let name = format!("{language}_{region}.UTF-8");
    if is_installed(&name) { name } else { "en_US.UTF-8".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_locale_is_always_one_that_exists() {
        let is_installed = |name: &str| ["de_DE.UTF-8", "zh_CN.UTF-8"].contains(&name);
        assert_eq!(of_language_tag("de-DE", is_installed), "de_DE.UTF-8");
        assert_eq!(of_language_tag("de", is_installed), "de_DE.UTF-8");
        assert_eq!(of_language_tag("zh-Hans-CN", is_installed), "zh_CN.UTF-8");
        assert_eq!(of_language_tag("en-DE", is_installed), "en_US.UTF-8");
        assert_eq!(of_language_tag("", is_installed), "en_US.UTF-8");
    }
}
