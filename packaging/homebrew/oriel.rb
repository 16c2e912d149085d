# frozen_string_literal: true

# Builds Oriel from the source archive of a release.
class Oriel < Formula
  desc "@SUMMARY@"
  homepage "@HOMEPAGE@"
  url "@DOWNLOADS@/oriel-@VERSION@-source.tar.gz"
  sha256 "@SOURCE_SHA256@"
  license any_of: ["Apache-2.0", "MIT"]

  depends_on "rust" => :build

  def install
    system "cargo", "install", *std_cargo_args(path: "crates/oriel")
    system bin/"oriel", "manual", man1
    generate_completions_from_executable(bin/"oriel", "completions")
  end

  test do
    (testpath/"output").write "one\rtwo"
    assert_equal "two", shell_output("#{bin}/oriel replay --size 10x2 output").strip
  end
end
