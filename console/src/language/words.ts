import { say } from "./language";

// The API's names of states, kinds and fields. In English they read well enough as they are.
const PORTUGUESE: Record<string, string> = {
  active: "Activo", inactive: "Inactivo", frozen: "Congelado", lost: "Perdido", stolen: "Roubado",
  closed: "Fechado", open: "Aberto", blocked: "Bloqueado", erased: "Apagado",
  suspended: "Suspenso", declined: "Recusada", pending: "Pendente", posted: "Lançada",
  reversed: "Estornada", expired: "Expirada", approved: "Aprovado", rejected: "Rejeitado",
  withdrawn: "Retirado", pending_review: "Em análise", connected: "Ligado", down: "Em baixo",
  listening: "À escuta", balanced: "Equilibrado", unbalanced: "Desequilibrado",
  overdue: "Em atraso", pass: "Passou", fail: "Falhou", review: "A rever",
  not_run: "Não executada", done: "Feito", started: "Iniciado", forbidden: "Proibido",
  refused: "Recusado", requested: "Pedido", business: "Empresa", vendor: "Vendedor",
  customer: "Cliente", physical: "Físico", virtual: "Virtual", single_use: "Uso único",

  authorization: "Autorização", increment: "Incremento", replacement: "Substituição",
  financial: "Pagamento", inquiry: "Consulta", advice: "Aviso", completion: "Conclusão",
  reversal: "Estorno", expiry: "Expiração", import: "Importação", release: "Libertação",
  clearing: "Compensação", clearing_reversal: "Estorno da compensação", purchase: "Compra",
  cash: "Levantamento", refund: "Reembolso", deposit: "Depósito", unknown: "Desconhecido",
  balance_inquiry: "Consulta de saldo", stripe: "Banda magnética", contactless: "Sem contacto",
  ecommerce: "Internet", on_file: "Cartão guardado",

  wallet: "Carteira", card_settlement: "Liquidação de cartões", commission: "Comissão",
  stamp_tax: "Imposto do selo", takings: "Receitas", adjustments: "Acertos",
  opening_balance: "Saldo inicial", card_payment: "Pagamento com cartão",
  card_credit: "Crédito no cartão", card_reversal: "Estorno no cartão",
  card_adjustment: "Acerto no cartão", transfer: "Transferência",
  transfer_reversal: "Estorno de transferência",

  opened: "Aberta", chargeback_sent: "Chargeback enviado", charged_back: "Chargeback liquidado",
  chargeback_reversed: "Chargeback estornado", second_presented: "Reapresentada",
  arbitration: "Arbitragem", won: "Ganha", written_off: "Abatida", answer: "Resposta",
  second_presentment: "Reapresentação", provisional_credit: "Crédito provisório",

  alvara: "Alvará", business_registration: "Registo comercial", bi: "BI",
  tax_certificate: "Certidão fiscal", bank_statement: "Extracto bancário",
  vat_registration: "Registo de IVA", power_of_attorney: "Procuração",
  voter_card: "Cartão de eleitor", bank_proof: "Comprovativo bancário",
  legal_name: "Denominação", short_name: "Nome abreviado", country: "País", city: "Cidade",
  province: "Província", vat_number: "Número de IVA", account_number: "Número da conta",
  bank_name: "Banco", account_holder: "Titular", first_name: "Nome", last_name: "Apelido",
  phone: "Telefone", name: "Nome", birth_date: "Data de nascimento", number: "Número",
  trade_name: "Nome comercial", document: "Documento", tax_registry: "Registo fiscal",
  face_match: "Comparação facial", liveness: "Prova de vida", age: "Idade",

  create: "Criar", change: "Alterar", delete: "Apagar", approve: "Aprovar", reject: "Rejeitar",
  assign: "Atribuir", accept: "Aceitar", freeze: "Congelar", unfreeze: "Descongelar",
  cards: "Cartões", wallets: "Carteiras", customers: "Clientes", accounts: "Contas",
  approvals: "Aprovações", suspense: "Suspensos", transfers: "Transferências", fees: "Tarifas",
  manual_postings: "Lançamentos manuais", clearing_exceptions: "Excepções da compensação",
};
const ABBREVIATIONS = /^(nuit|nuib|nib|br|bi|mcc)$/;

/** "POST /v1/suspense/{id}/assign" is "Suspense · Assign". */
export function actionInWords(route: string): string {
  const [method = "", path = ""] = route.split(" ");
  const names = path.split("/").slice(2).filter((name) => !name.startsWith("{"));
  if (method !== "POST") names.push(method === "DELETE" ? "delete" : "change");
  else if (names.length === 1) names.push("create");
  return names.map((name) => word(name.replaceAll("-", "_"))).join(" · ");
}

export function word(name: string): string {
  const english = ABBREVIATIONS.test(name) ? name.toUpperCase()
    : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  return say(english, PORTUGUESE[name] ?? english);
}
