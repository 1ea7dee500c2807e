#include <fcntl.h>
#include <io.h>
#include <windows.h>
// This needs windows.h before it.
#include <shellapi.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <thread>

#include "cli/paths.h"
#include "cli/system.h"

namespace spvfold::cli::system {
namespace {

namespace fs = std::filesystem;

constexpr DWORD kChunkBytes = 1 << 20;
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using File = std::unique_ptr<void, decltype(&CloseHandle)>;

Status SystemError() {
  const std::string text = std::system_category().message(static_cast<int>(GetLastError()));
  return Status::Error(text.substr(0, text.find_last_not_of(".\r\n ") + 1));
}

File Open(const fs::path& path, DWORD access, DWORD disposition) {
  HANDLE handle = CreateFileW(path.c_str(), access, kShareAll, nullptr, disposition,
                              FILE_ATTRIBUTE_NORMAL, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

Status ReadAll(HANDLE file, size_t limit, std::string& bytes, bool& too_large) {
  LARGE_INTEGER expected{};
  too_large = GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &expected) != 0 &&
              static_cast<uint64_t>(expected.QuadPart) > limit;
  bytes.clear();
  for (DWORD count = 1; count != 0 && !too_large; too_large = bytes.size() > limit) {
    const size_t size = bytes.size();
    const auto room = static_cast<DWORD>(
        std::clamp<int64_t>(expected.QuadPart - static_cast<int64_t>(size), 4096, kChunkBytes));
    bytes.resize(size + room);
    // A pipe ends with an error.
    if (::ReadFile(file, &bytes[size], room, &count, nullptr) == 0 &&
        GetLastError() != ERROR_BROKEN_PIPE)
      return SystemError();
    bytes.resize(size + count);
  }
  return {};
}

Status WriteAll(HANDLE file, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (::WriteFile(file, bytes.data(),
                    static_cast<DWORD>(std::min<size_t>(bytes.size(), kChunkBytes)), &count,
                    nullptr) == 0)
      return SystemError();
  }
  return {};
}

Status WriteBeside(const fs::path& path, Staged::Kind kind, std::string_view bytes,
                   Staged& staged) {
  static std::atomic<unsigned> serial = 0;
  fs::path temporary;
  File file(nullptr, CloseHandle);
  do {
    temporary = path.parent_path() / (".spirv-fold-" + std::to_string(GetCurrentProcessId()) + "-" +
                                      std::to_string(serial++));
    file = Open(temporary, GENERIC_WRITE, CREATE_NEW);
  } while (!file && GetLastError() == ERROR_FILE_EXISTS);
  if (!file) return SystemError();
  Status status = WriteAll(file.get(), bytes);
  file.reset();
  if (status.ok()) staged = {kind, ToString(path), ToString(temporary)};
  if (!status.ok()) DeleteFileW(temporary.c_str());
  return status;
}

// The shell leaves wildcards to the program. A pattern that matches nothing stays as it is.
void AppendMatches(const fs::path& argument, std::vector<std::string>& arguments) {
  const size_t first = arguments.size();
  WIN32_FIND_DATAW found;
  const bool is_pattern = !argument.native().starts_with(L'-') &&
                          argument.native().find(L'=') == std::wstring::npos &&
                          argument.filename().native().find_first_of(L"*?") != std::wstring::npos;
  HANDLE search = is_pattern ? FindFirstFileW(argument.c_str(), &found) : INVALID_HANDLE_VALUE;
  if (search != INVALID_HANDLE_VALUE) {
    // Windows lets *.spv match a.spvasm, by its short name.
    const bool fixed = argument.extension().native().find_first_of(L"*?") == std::wstring::npos &&
                       argument.has_extension();
    do {
      const fs::path name = found.cFileName;
      if (found.cFileName[0] == L'.' ||
          (fixed && _wcsicmp(name.extension().c_str(), argument.extension().c_str()) != 0))
        continue;
      arguments.push_back(ToString(argument.parent_path() / name));
    } while (FindNextFileW(search, &found) != 0);
    FindClose(search);
  }
  std::sort(arguments.begin() + static_cast<ptrdiff_t>(first), arguments.end());
  if (arguments.size() == first) arguments.push_back(ToString(argument));
}

}  // namespace

std::vector<std::string> Start(int, char**) {
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });
  _setmode(_fileno(stderr), _O_BINARY);

  int count = 0;
  wchar_t** const given = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) AppendMatches(given[i], arguments);
  LocalFree(given);
  return arguments;
}

// _isatty would also hold for NUL.
bool IsTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(stream == stdin ? STD_INPUT_HANDLE : STD_ERROR_HANDLE),
                        &mode) != 0;
}

Status ReadFile(const std::string& path, size_t limit, std::string& bytes, bool& too_large) {
  if (path == "-") return ReadAll(GetStdHandle(STD_INPUT_HANDLE), limit, bytes, too_large);
  const File file = Open(ToPath(path), GENERIC_READ, OPEN_EXISTING);
  return file ? ReadAll(file.get(), limit, bytes, too_large) : SystemError();
}

Status Stage(const std::string& path, std::string_view bytes, Staged& staged) {
  staged = {Staged::Kind::kStream, path};
  if (path == "-") return {};
  const fs::path file = ToPath(path);
  // This also finds out whether the file is read-only, and where a link leads.
  File old = Open(file, GENERIC_WRITE, OPEN_EXISTING);
  if (!old && GetLastError() != ERROR_FILE_NOT_FOUND) return SystemError();
  if (!old) return WriteBeside(file, Staged::Kind::kNew, bytes, staged);
  if (GetFileType(old.get()) != FILE_TYPE_DISK) return {};
  std::wstring target(GetFinalPathNameByHandleW(old.get(), nullptr, 0, 0), L'\0');
  target.resize(
      GetFinalPathNameByHandleW(old.get(), target.data(), static_cast<DWORD>(target.size()), 0));
  old.reset();
  return WriteBeside(target.empty() ? file : fs::path(target), Staged::Kind::kReplacing, bytes,
                     staged);
}

Status WriteStream(const std::string& path, std::string_view bytes) {
  if (path == "-") return WriteAll(GetStdHandle(STD_OUTPUT_HANDLE), bytes);
  const File file = Open(ToPath(path), GENERIC_WRITE, OPEN_EXISTING);
  return file ? WriteAll(file.get(), bytes) : SystemError();
}

// Here a file is always replaced, which gives it a new time.
void Touch(const std::string&) {}

void RunUninterrupted(const std::function<void()>& work) {
  static std::shared_mutex writing;
  static const BOOL handled = SetConsoleCtrlHandler(
      [](DWORD) -> BOOL {
        writing.lock();
        return FALSE;
      },
      TRUE);
  const std::shared_lock lock(writing);
  (void)handled;
  work();
}

// The program is linked with the size of every thread's stack.
void RunOnThreads(size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> workers;
  try {
    while (workers.size() + 1 < count) workers.emplace_back(work);
  } catch (const std::system_error&) {
  }
  work();
}

void RunApart(const RiskyTasks& tasks, size_t at_once) {
  std::atomic<size_t> next = 0;
  RunOnThreads(at_once, [&] {
    for (size_t task = next++; task < tasks.count && !tasks.stopped(); task = next++)
      tasks.finish(task, {}, tasks.run(task));
  });
}

}  // namespace spvfold::cli::system
