#include "tools/advise/choice.h"

#include "tools/advise/recipe.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {
namespace {

ReleaseSet releases_where(ReleaseSet releases, const std::function<bool(Release)>& holds) {
    std::erase_if(releases, std::not_fn(holds));
    return releases;
}

ReleaseSet common_releases(const ReleaseSet& a, const ReleaseSet& b) {
    return releases_where(a, [&b](Release release) { return b.contains(release); });
}

struct Chooser {
    const Situation& situation;
    const Catalog& catalog;
    const ReleaseSet& all = catalog.releases(situation.platform);
    const inspect::Gpu gpu = situation.gpu.value_or(inspect::Gpu());
    const ReleaseSet taking_gpu = catalog.releases_with_architecture(gpu.processor).value_or(ReleaseSet());
    Choice choice;

    Choice run() {
        if (situation.report) {
            add_project(*situation.report);
        }
        if (situation.gpu) {
            add_gpu();
        }
        if (situation.driver) {
            add_driver(*situation.driver);
        }
        if (situation.torch && (situation.uses_torch || !situation.report)) {
            add_torch(*situation.torch);
        }
        const ReleaseSet offered = releases_where(all, [this](Release release) {
            return has_recipe(release) || container_of(release) ||
                   std::ranges::count(situation.installed, release, &Toolkit::release) > 0;
        });
        choice.constraints.push_back({Limiter::supply, "what can be installed",
                                      "installers or images are known for " + described(offered), offered,
                                      releases_where(offered, has_recipe)});
        if (const ReleaseSet fitting = allowed_without(std::nullopt); fitting.empty()) {
            explain_conflict();
        } else {
            pick(fitting);
        }
        return std::move(choice);
    }

    std::string described(const ReleaseSet& releases) const {
        return releases.empty() ? "no release" : title_of(situation.platform) + ' ' + describe_ranges(releases, all);
    }

    void add_project(const Report& report) {
        std::map<Status, ReleaseSet> by_status;
        for (const Target& target : report.targets) {
            by_status[target.status].insert(target.release);
        }
        const ReleaseSet& broken = by_status[Status::broken];
        const ReleaseSet& unsure = by_status[Status::incomplete];
        std::vector<std::string> parts;
        if (!by_status[Status::ok].empty()) {
            parts.push_back("has no break on " + described(by_status[Status::ok]));
        }
        if (!unsure.empty()) {
            parts.push_back(fmt::format("was not fully checked on {} (`gpucompat scan` says why)", described(unsure)));
        }
        if (!broken.empty()) {
            parts.push_back("breaks on " + described(broken));
        }
        choice.constraints.push_back(
            {Limiter::project, "the project", fmt::format("the project {}", fmt::join(parts, "; ")),
             releases_where(all, [&](Release release) { return !broken.contains(release); }), by_status[Status::ok]});
    }

    void add_gpu() {
        const std::string name = gpu.titled(gpu.processor);
        choice.constraints.push_back({Limiter::gpu, "the GPU",
                                      fmt::format("the GPU, {}, is compiled for by {}", name, described(taking_gpu)),
                                      taking_gpu, taking_gpu});
    }

    void add_driver(Release driver) {
        if (const bool is_too_old = !taking_gpu.empty() && driver < *taking_gpu.begin();
            is_too_old || driver > gpu.last_driver.value_or(driver)) {
            choice.constraints.push_back({Limiter::driver, "the driver",
                                          fmt::format("the driver, {}, is too {} for that GPU",
                                                      inspect::driver_title(driver), is_too_old ? "old" : "new")});
            return;
        }
        const ReleaseSet running = releases_where(all, [&](Release release) { return release.major <= driver.major; });
        const ReleaseSet full = releases_where(all, [&](Release release) { return release <= driver; });
        const ReleaseSet partly = releases_where(running, [&](Release release) { return release > driver; });
        choice.constraints.push_back(
            {Limiter::driver, "the driver",
             fmt::format("the driver, {}, runs {}{}", inspect::driver_title(driver), described(full),
                         partly.empty() ? "" : fmt::format(", and {} without their PTX", described(partly))),
             running, full});
    }

    /// Its extension builder refuses another major release of CUDA, and warns of another minor one.
    void add_torch(const ActiveTorch& torch) {
        if (const std::optional<Release> own = torch.built_for; own && own->family == situation.platform) {
            const ReleaseSet taken = releases_where(all, [&](Release release) { return release.major == own->major; });
            choice.constraints.push_back({Limiter::torch,
                                          "the active PyTorch",
                                          fmt::format("PyTorch {} is built for {}, and builds extensions with {}",
                                                      torch.version, title_of(*own), described(taken)),
                                          taken,
                                          {*own}});
        }
    }

    ReleaseSet allowed_without(std::optional<Limiter> lifted) const {
        ReleaseSet left = all;
        for (const Constraint& constraint : choice.constraints) {
            left = constraint.limiter == lifted ? left : common_releases(left, constraint.allowed);
        }
        return left;
    }

    /// What is left of `fitting` when each preference that leaves something has been met.
    ReleaseSet best_of(ReleaseSet fitting) const {
        for (const Constraint& constraint : choice.constraints) {
            const ReleaseSet better = common_releases(fitting, constraint.preferred);
            fitting = better.empty() ? fitting : better;
        }
        return fitting;
    }

    void pick(const ReleaseSet& fitting) {
        const auto toolkit = std::ranges::find_if(situation.installed,
                                                  [&](const Toolkit& each) { return fitting.contains(each.release); });
        if (toolkit != situation.installed.end()) {
            choice.installed = *toolkit;
            choice.release = toolkit->release;
            return;
        }
        const ReleaseSet best = best_of(fitting);
        choice.release = situation.driver && *best.begin() > *situation.driver ? *best.begin() : *best.rbegin();
    }

    void explain_conflict() {
        const std::vector<Constraint>& constraints = choice.constraints;
        choice.conflict = "no release meets all of these";
        for (std::size_t first = constraints.size(); first-- > 0;) {
            for (std::size_t second = constraints.size(); --second > first;) {
                if (common_releases(constraints[first].allowed, constraints[second].allowed).empty()) {
                    choice.conflict = fmt::format("{} and {} have no release in common", constraints[first].subject,
                                                  constraints[second].subject);
                }
            }
        }
        for (const Constraint& constraint : constraints) {
            choice.conflict = constraint.allowed.empty() ? constraint.line : choice.conflict;
        }
        if (const ReleaseSet open = allowed_without(Limiter::project); !open.empty() && situation.report) {
            add_patch(open, *situation.report);
        }
        if (const ReleaseSet open = allowed_without(Limiter::driver); !open.empty()) {
            choice.ways_out.push_back(fmt::format("Driver {}{} opens {}.",
                                                  inspect::driver_title(gpu.last_driver.value_or(*open.begin())),
                                                  gpu.last_driver ? "" : " or later", title_of(*open.begin())));
        }
        if (const ReleaseSet open = allowed_without(Limiter::torch); !open.empty()) {
            if (const std::optional<std::string> wheel = torch_command(*best_of(open).rbegin(), situation)) {
                choice.ways_out.push_back(
                    fmt::format("Another PyTorch opens {}: {}", title_of(*best_of(open).rbegin()), *wheel));
            }
        }
    }

    /// For the release with the fewest errors that have no rewrite.
    void add_patch(const ReleaseSet& open, const Report& report) {
        const auto unfixed_on = [&](Release release) {
            return std::ranges::count_if(report.findings, [release](const Finding& finding) {
                return finding.severity == Severity::error && finding.targets.contains(release) && !finding.fix;
            });
        };
        const ReleaseSet best = best_of(open);
        const Release release = *std::ranges::min_element(best.rbegin(), best.rend(), {}, unfixed_on);
        choice.ways_out.push_back(
            unfixed_on(release) == 0
                ? fmt::format("A patch opens {}: gpucompat fix --unsafe --target {}", title_of(release), id_of(release))
                : fmt::format("{} needs edits that `fix` cannot make: gpucompat scan --target {}", title_of(release),
                              id_of(release)));
    }
};

} // namespace

Choice choose(const Situation& situation, const Catalog& catalog) {
    return Chooser{situation, catalog}.run();
}

} // namespace gpucompat::advise
