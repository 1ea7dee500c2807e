// The library's version, and the mark of what it exports. All else is built with hidden visibility.
#pragma once

#define SPVFOLD_VERSION_MAJOR 0
#define SPVFOLD_VERSION_MINOR 1
#define SPVFOLD_VERSION_PATCH 0

// With a DLL, the build defines SPVFOLD_EXPORTS, and CMake and pkg-config give its users
// SPVFOLD_DLL.
#if defined(SPVFOLD_EXPORTS)
#define SPVFOLD_API __declspec(dllexport)
#elif defined(SPVFOLD_DLL)
#define SPVFOLD_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SPVFOLD_API __attribute__((visibility("default")))
#else
#define SPVFOLD_API
#endif
