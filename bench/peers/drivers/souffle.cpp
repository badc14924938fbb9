// Times a Soufflé program's rules alone, then counts what they derived.
// Arguments: the folder of facts, and the number of threads.
#define __EMBEDDED_SOUFFLE__
#include "rules.cpp"

#include <chrono>
#include <iostream>
#include <map>

int main(int, char** argv) {
    souffle::SouffleProgram* program = souffle::ProgramFactory::newInstance("rules");
    program->setNumThreads(std::stoi(argv[2]));
    program->loadAll(argv[1]);

    auto start = std::chrono::steady_clock::now();
    program->run();
    std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << "seconds\t" << elapsed.count() << "\n";

    auto& symbols = program->getSymbolTable();
    auto type = symbols.encode("<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>");
    for (souffle::Relation* relation : program->getOutputRelations()) {
        if (relation->getArity() != 3) {
            std::cout << relation->getName() << "\t" << relation->size() << "\n";
            continue;
        }
        std::map<souffle::RamDomain, std::size_t> classes, properties;
        for (auto& triple : *relation) {
            if (symbols.decode(triple[0])[0] != '"') {
                ++(triple[1] == type ? classes[triple[2]] : properties[triple[1]]);
            }
        }
        for (auto [id, n] : classes) std::cout << "c " << symbols.decode(id) << "\t" << n << "\n";
        for (auto [id, n] : properties) std::cout << "p " << symbols.decode(id) << "\t" << n << "\n";
    }
}
