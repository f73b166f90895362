// What else a call could bind to, given other arguments.
#ifndef CUAHEAD_ANALYSIS_OVERLOADS_H
#define CUAHEAD_ANALYSIS_OVERLOADS_H

#include "Analysis/SourceText.h"
#include "clang/AST/DeclTemplate.h"

namespace cuahead {

bool hasSpecialisations(clang::ClassTemplateDecl *Generic);
/// Or specialised. Default, copy and move constructors do not count.
bool isOverloaded(const clang::FunctionDecl &Callee);
/// Whether other arguments could find a function of its name in another
/// namespace.
bool hasNamesakeElsewhere(const clang::FunctionDecl &Callee,
                          const SourceText &Source);
/// Whether another instance of the class may have other text for a method or,
/// if `Whole`, for anything.
bool hasOtherText(const clang::DeclContext *Class, bool Whole);

/// Whether its template argument picks a part of an object, as in `std::get`.
bool picksElement(const clang::FunctionDecl &Callee);
/// Whether it takes and returns no pointer.
bool mapsValues(const clang::FunctionDecl &Callee);
/// Whether none of those in sight synchronises, or names memory of its own.
bool overloadsOnlyCompute(const clang::FunctionDecl &Callee,
                          const SourceText &Source);
/// As mapsValues, of an operator or a constructor of a class of numbers.
bool isArithmeticOnObjects(const clang::FunctionDecl &Callee);

} // namespace cuahead

#endif
