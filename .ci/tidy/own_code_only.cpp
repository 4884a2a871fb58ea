// A plugin for clang-tidy 14, which otherwise runs every check over the system's headers and then
// discards what it found there. That is most of its time. Our headers, and the instances of our
// templates, are still checked in every file, and the path analyzer is not affected.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <memory>
#include <string>
#include <vector>

namespace {

struct scope_setter final : clang::ASTConsumer {
  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<clang::Decl*> ours;
    for (clang::Decl* const declaration : context.getTranslationUnitDecl()->decls()) {
      clang::SourceLocation const place = declaration->getLocation();
      if (place.isValid() && !context.getSourceManager().isInSystemHeader(place)) {
        ours.push_back(declaration);
      }
    }
    context.setTraversalScope(ours);
  }
};

struct own_code_only final : clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<scope_setter>();
  }
  bool ParseArgs(clang::CompilerInstance const&, std::vector<std::string> const&) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

clang::FrontendPluginRegistry::Add<own_code_only> const registered("own-code-only", "");

}  // namespace
